import specdemo.watch.models
from django.db import migrations, models


class Migration(migrations.Migration):

    initial = True

    dependencies = [
    ]

    operations = [
        migrations.CreateModel(
            name='Link',
            fields=[
                ('id', models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name='ID')),
                ('visitor', models.CharField(max_length=32, unique=True)),
                ('token', models.CharField(default=specdemo.watch.models.new_token, max_length=32, unique=True)),
            ],
        ),
    ]
