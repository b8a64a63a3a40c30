from django.db import migrations, models


class Migration(migrations.Migration):

    dependencies = [
        ('classroom', '0002_poll'),
    ]

    operations = [
        migrations.AddField(
            model_name='link',
            name='ends_with_poll',
            field=models.BooleanField(default=False),
        ),
    ]
