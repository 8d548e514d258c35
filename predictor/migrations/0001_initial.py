import uuid

import django.utils.timezone
from django.db import migrations, models


class Migration(migrations.Migration):
    initial = True

    dependencies = []

    operations = [
        migrations.CreateModel(
            name="Submission",
            fields=[
                ("id", models.UUIDField(default=uuid.uuid4, editable=False, primary_key=True, serialize=False)),
                ("text", models.TextField()),
                ("demographics", models.JSONField(default=dict)),
                ("wants_effect", models.BooleanField(default=False)),
                (
                    "status",
                    models.CharField(
                        choices=[("pending", "Pending"), ("done", "Done"), ("failed", "Failed")],
                        db_index=True,
                        default="pending",
                        max_length=10,
                    ),
                ),
                ("attempts", models.PositiveSmallIntegerField(default=0)),
                ("created_at", models.DateTimeField(db_index=True, default=django.utils.timezone.now)),
                ("started_at", models.DateTimeField(null=True)),
                ("completed_at", models.DateTimeField(null=True)),
                ("model", models.CharField(blank=True, max_length=100)),
                ("words", models.PositiveIntegerField(null=True)),
                ("prompt", models.TextField(blank=True)),
                ("scores", models.JSONField(default=dict)),
                ("members", models.JSONField(default=list)),
                ("notes", models.JSONField(default=list)),
                ("explanation", models.JSONField(null=True)),
                ("demographic_effect", models.JSONField(null=True)),
                ("error", models.JSONField(null=True)),
            ],
        ),
    ]
