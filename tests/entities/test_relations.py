"""Sentences go through the rules, and give the relations that they assert and no others."""

import pytest

from pipeline.entities.phrases import Phrase, parse
from pipeline.entities.relations import Voices, claims
from pipeline.entities.sentences import Sentence
from pipeline.entities.words import Kind

CASES = {
    "Redis is used by the billing service.": ["billing service uses Redis"],
    "RabbitMQ was replaced by Kafka.": ["Kafka supersedes RabbitMQ"],
    "The outage was caused by an expired certificate.": ["expired certificate caused outage"],
    "The search service is owned by the platform team.": ["platform team owns search service"],
    "We are going to use Kafka.": ["record uses Kafka"],
    "Decision: use Kafka for events.": ["record uses Kafka"],
    "We will ship the logs to the archive using Kafka.": ["record uses Kafka"],
    "The billing service is slow because it relies on Redis.": ["billing service depends_on Redis"],
    "The search service requires an instance of Redis.": ["search service depends_on Redis"],
    "A memory leak caused the billing service to fail.": ["memory leak caused billing service to fail"],
    "A bad cable caused loss of power.": ["bad cable caused loss of power"],
    "The root certificate expired, causing login failures.": ["root certificate caused login failures"],
    "The nightly backup failed due to disk pressure.": ["disk pressure caused nightly backup failed"],
    "The billing service no longer uses Redis.": [],
    "Redis is no longer used by the billing service.": [],
    "The billing service stopped using Redis.": [],
    "The billing service used to use Redis.": [],
    "The billing service doesn't depend on Redis.": [],
    "The billing service might use Redis.": [],
    "Does the billing service use Redis?": [],
    "If the billing service uses Redis, we pay more.": [],
    "We will stop using Redis.": [],
    "We are no longer using Redis.": [],
    "We will avoid using Redis.": [],
    "We were using Redis until May.": [],
    "We will ship the logs without using Kafka.": [],
    "We reversed the decision to use Kafka.": [],
    "S3 is read using boto3.": [],
    f"Redis is {'only ' * 60}a cache; the billing service uses Kafka.": ["billing service uses Kafka"],
}


@pytest.mark.parametrize(("text", "expected"), CASES.items())
def test_a_sentence_gives_what_it_asserts(text, expected):
    found = claims(parse(Sentence(text, 1), (), {}), Voices(Phrase("record", Kind.DECISION)))
    assert [f"{source.name} {relation} {target.name}" for source, relation, target in found] == expected
