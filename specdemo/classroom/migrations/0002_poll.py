import django.db.models.deletion
import specdemo.classroom.models
from django.db import migrations, models


class Migration(migrations.Migration):

    replaces = [('poll', '0001_initial')]  # its name in the databases of earlier releases

    dependencies = [
        ('classroom', '0001_link'),
    ]

    operations = [
        migrations.CreateModel(
            name='Presentation',
            fields=[
                ('link', models.OneToOneField(on_delete=django.db.models.deletion.CASCADE, primary_key=True, serialize=False, to='classroom.link')),
                ('lesson', models.TextField(blank=True)),
                ('query', models.TextField(blank=True)),
                ('at_ms', models.PositiveIntegerField(default=0)),
                ('changed', models.DateTimeField(auto_now=True)),
            ],
            options={'db_table': 'poll_presentation'},
        ),
        migrations.CreateModel(
            name='Poll',
            fields=[
                ('key', models.CharField(default=specdemo.classroom.models.new_token, max_length=32, primary_key=True, serialize=False)),
                ('lesson', models.TextField()),
                ('choices', models.PositiveSmallIntegerField()),
                ('right', models.PositiveSmallIntegerField(null=True)),
                ('state', models.CharField(choices=[('open', 'Open'), ('closed', 'Closed'), ('revealed', 'Revealed')], default='open', max_length=8)),
                ('votes', models.JSONField(default=dict)),
                ('presentation', models.ForeignKey(on_delete=django.db.models.deletion.CASCADE, to='classroom.presentation')),
            ],
            options={
                'db_table': 'poll_poll',
                'constraints': [models.UniqueConstraint(fields=('presentation', 'lesson'), name='one_poll_a_lesson')],
            },
        ),
    ]
