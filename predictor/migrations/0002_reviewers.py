from typing import Any

from django.db import migrations


def create_group(apps: Any, _: Any) -> None:
    """Django creates permissions only after the last migration, so these two are made here."""
    kind, _ = apps.get_model("contenttypes.ContentType").objects.get_or_create(
        app_label="predictor", model="submission"
    )
    group, _ = apps.get_model("auth.Group").objects.get_or_create(name="Reviewers")
    for codename, name in {
        "view_submission": "Can view submission",
        "review_submission": "Can review submissions",
    }.items():
        permissions = apps.get_model("auth.Permission").objects
        group.permissions.add(permissions.get_or_create({"name": name}, content_type=kind, codename=codename)[0])


class Migration(migrations.Migration):
    dependencies = [
        ("predictor", "0001_initial"),
        ("auth", "0012_alter_user_first_name_max_length"),
        ("contenttypes", "0002_remove_content_type_name"),
    ]
    operations = [migrations.RunPython(create_group, migrations.RunPython.noop)]
