import django.db.models.deletion
import specdemo.watch.models
from django.db import migrations, models


class Migration(migrations.Migration):

    initial = True

    dependencies = [
        ('watch', '0001_initial'),
    ]

    operations = [
        migrations.CreateModel(
            name='Presentation',
            fields=[
                ('link', models.OneToOneField(on_delete=django.db.models.deletion.CASCADE, primary_key=True, serialize=False, to='watch.link')),
                ('lesson', models.TextField(blank=True)),
                ('query', models.TextField(blank=True)),
                ('at_ms', models.PositiveIntegerField(default=0)),
                ('changed', models.DateTimeField(auto_now=True)),
            ],
        ),
        migrations.CreateModel(
            name='Poll',
            fields=[
                ('key', models.CharField(default=specdemo.watch.models.new_token, max_length=32, primary_key=True, serialize=False)),
                ('lesson', models.TextField()),
                ('choices', models.PositiveSmallIntegerField()),
                ('right', models.PositiveSmallIntegerField(null=True)),
                ('state', models.CharField(choices=[('open', 'Open'), ('closed', 'Closed'), ('revealed', 'Revealed')], default='open', max_length=8)),
                ('votes', models.JSONField(default=dict)),
                ('presentation', models.ForeignKey(on_delete=django.db.models.deletion.CASCADE, to='poll.presentation')),
            ],
            options={
                'constraints': [models.UniqueConstraint(fields=('presentation', 'lesson'), name='one_poll_a_lesson')],
            },
        ),
    ]
