import uuid

from django.db import migrations, models


class Migration(migrations.Migration):
    dependencies = [
        ("specdemo", "0001_initial"),
    ]

    operations = [
        migrations.CreateModel(
            name="Recording",
            fields=[
                (
                    "id",
                    models.UUIDField(default=uuid.uuid4, editable=False, primary_key=True, serialize=False),
                ),
                ("visitor", models.CharField(db_index=True, max_length=32)),
                ("name", models.CharField(max_length=100)),
                ("recorded", models.DateTimeField()),
                ("created", models.DateTimeField(auto_now_add=True)),
                ("duration_ms", models.PositiveIntegerField()),
                ("turns", models.PositiveIntegerField()),
                ("simulated", models.BooleanField()),
                ("has_sound", models.BooleanField()),
                ("log", models.BinaryField()),
                ("sound", models.BinaryField()),
            ],
            options={
                "ordering": ["-created"],
            },
        ),
    ]
