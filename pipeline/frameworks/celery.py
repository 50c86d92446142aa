"""The tasks of Celery, and of the queues that work like it."""

from pipeline.frameworks.machinery.conventions import CalledMembers, Registered
from pipeline.frameworks.machinery.framework import Framework
from pipeline.frameworks.machinery.tasks import Tasks

FRAMEWORK = Framework(
    packages="celery huey dramatiq django_rq rq. django.tasks django_tasks",
    declarations=[
        Tasks(
            r"celery\.(.*\.)?(shared_|periodic_)?task",
            "delay delay_on_commit apply_async apply_async_on_commit apply run s si signature subtask map starmap",
            name="name",
            by_name="send_task signature",
            bases=r"celery\.(.*\.)?Task",
        ),
        Tasks(r"huey\.(.*\.)?(db_)?(periodic_)?task", "schedule call_local s map"),
        Tasks(r"dramatiq\.actor", "send send_with_options message message_with_options"),
        Tasks(r"(django_)?rq\.(decorators\.)?job", "delay enqueue"),
        Tasks(r"django[._]tasks\.task", "enqueue aenqueue call using"),
        CalledMembers(r"celery\.(.*\.)?Task", r"run|on_\w+|after_return|before_start"),
        Registered(r"celery\..*\.connect", "signal"),
    ],
)
