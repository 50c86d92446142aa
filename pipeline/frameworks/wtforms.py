"""What WTForms and Marshmallow call on forms, fields and schemas."""

from pipeline.frameworks.machinery.conventions import CalledMembers, Registered
from pipeline.frameworks.machinery.framework import Framework

FRAMEWORK = Framework(
    packages="wtforms flask_wtf marshmallow flask_marshmallow",
    declarations=[
        CalledMembers(
            r"(wtforms|flask_wtf)\..*",
            r"(validate|filter|process)(_\w+)?|(pre|post)_validate|populate_obj|iter_choices|_value|Meta",
            with_fields=True,
        ),
        CalledMembers(r"(flask_)?marshmallow\w*\..*", r"_(de)?serialize|handle_error|get_\w+|Meta", with_fields=True),
        Registered(r"marshmallow\.(\w+\.)?((pre|post)_(load|dump)|validates(_schema)?)"),
    ],
)
