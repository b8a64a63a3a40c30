import specdemo.classroom.models
from django.db import migrations, models


class Migration(migrations.Migration):

    initial = True

    replaces = [('watch', '0001_initial')]  # its name in the databases of earlier releases

    operations = [
        migrations.CreateModel(
            name='Link',
            fields=[
                ('id', models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name='ID')),
                ('visitor', models.CharField(max_length=32, unique=True)),
                ('token', models.CharField(default=specdemo.classroom.models.new_token, max_length=32, unique=True)),
            ],
            options={'db_table': 'watch_link'},
        ),
    ]
