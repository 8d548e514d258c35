import uuid

import django.db.models.deletion
import django.utils.timezone
from django.conf import settings
from django.db import migrations, models


class Migration(migrations.Migration):
    initial = True

    dependencies = [
        migrations.swappable_dependency(settings.AUTH_USER_MODEL),
    ]

    operations = [
        migrations.CreateModel(
            name="Batch",
            fields=[
                ("id", models.UUIDField(default=uuid.uuid4, editable=False, primary_key=True, serialize=False)),
                ("visitor", models.CharField(blank=True, db_index=True, max_length=64)),
                ("name", models.CharField(max_length=200)),
                (
                    "status",
                    models.CharField(
                        choices=[
                            ("draft", "Not started"),
                            ("pending", "Being scored"),
                            ("done", "Done"),
                            ("cancelled", "Cancelled"),
                        ],
                        default="draft",
                        max_length=10,
                    ),
                ),
                ("created_at", models.DateTimeField(db_index=True, default=django.utils.timezone.now)),
                ("by_author", models.BooleanField(default=False)),
                ("total", models.PositiveIntegerField()),
                ("scored", models.PositiveIntegerField(default=0)),
                ("refused", models.PositiveIntegerField(default=0)),
                ("model", models.CharField(blank=True, max_length=100)),
                ("scales", models.JSONField(default=dict)),
                ("findings", models.JSONField(null=True)),
                ("table", models.JSONField(null=True)),
            ],
            options={
                "verbose_name_plural": "batches",
            },
        ),
        migrations.CreateModel(
            name="BatchRow",
            fields=[
                ("id", models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name="ID")),
                ("author", models.TextField(blank=True)),
                ("completed_at", models.DateTimeField(null=True)),
                ("record", models.JSONField()),
                ("outcome", models.JSONField(null=True)),
                (
                    "batch",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE, related_name="rows", to="predictor.batch"
                    ),
                ),
            ],
            options={
                "ordering": ["id"],
            },
        ),
        migrations.CreateModel(
            name="Submission",
            fields=[
                ("id", models.UUIDField(default=uuid.uuid4, editable=False, primary_key=True, serialize=False)),
                ("visitor", models.CharField(blank=True, db_index=True, max_length=64)),
                (
                    "source",
                    models.CharField(choices=[("page", "Page"), ("socket", "Socket"), ("api", "API")], max_length=10),
                ),
                (
                    "status",
                    models.CharField(
                        choices=[("pending", "Pending"), ("done", "Done"), ("failed", "Failed")],
                        default="pending",
                        max_length=10,
                    ),
                ),
                (
                    "review",
                    models.CharField(
                        choices=[
                            ("unreviewed", "Unreviewed"),
                            ("approved", "Approved"),
                            ("flagged", "Flagged"),
                            ("rejected", "Rejected"),
                        ],
                        default="unreviewed",
                        max_length=10,
                    ),
                ),
                ("attempts", models.PositiveSmallIntegerField(default=0)),
                ("created_at", models.DateTimeField(default=django.utils.timezone.now)),
                ("queued_at", models.DateTimeField(default=django.utils.timezone.now)),
                ("started_at", models.DateTimeField(null=True)),
                ("completed_at", models.DateTimeField(null=True)),
                ("error", models.JSONField(null=True)),
                ("model", models.CharField(blank=True, db_index=True, max_length=100)),
                ("words", models.PositiveIntegerField(null=True)),
                ("note_codes", models.CharField(blank=True, max_length=200, verbose_name="notes")),
                ("demographics", models.JSONField(default=dict)),
                ("wants_effect", models.BooleanField(default=False)),
                ("lengths", models.JSONField(default=list)),
                ("text", models.TextField()),
            ],
            options={
                "permissions": [("review_submission", "Can review submissions")],
                "indexes": [
                    models.Index(fields=["created_at", "id"], name="predictor_s_created_a9d001_idx"),
                    models.Index(fields=["status", "created_at"], name="predictor_s_status_8ce6ca_idx"),
                    models.Index(fields=["review", "created_at"], name="predictor_s_review_ab0805_idx"),
                ],
            },
        ),
        migrations.CreateModel(
            name="Review",
            fields=[
                ("id", models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name="ID")),
                ("created_at", models.DateTimeField(default=django.utils.timezone.now)),
                (
                    "state",
                    models.CharField(
                        choices=[
                            ("unreviewed", "Unreviewed"),
                            ("approved", "Approved"),
                            ("flagged", "Flagged"),
                            ("rejected", "Rejected"),
                        ],
                        max_length=10,
                    ),
                ),
                ("comment", models.TextField(blank=True)),
                (
                    "reviewer",
                    models.ForeignKey(on_delete=django.db.models.deletion.PROTECT, to=settings.AUTH_USER_MODEL),
                ),
                (
                    "submission",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE, related_name="reviews", to="predictor.submission"
                    ),
                ),
            ],
        ),
        migrations.CreateModel(
            name="Result",
            fields=[
                ("id", models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name="ID")),
                ("created_at", models.DateTimeField(default=django.utils.timezone.now)),
                ("scales", models.JSONField()),
                ("content", models.JSONField()),
                (
                    "submission",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE, related_name="results", to="predictor.submission"
                    ),
                ),
            ],
        ),
    ]
