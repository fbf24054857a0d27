"""Messages and caches."""

import copy

from flatwork.core.cache import Cache
from flatwork.core.messages import Message, joined


def test_a_message_is_its_english_text_and_keeps_a_bare_template():
    message = Message("'{}' has {:,} faces.", "A {name}", 1200)
    assert (message, copy.deepcopy(message).template) == ("'A {name}' has 1,200 faces.", "'{}' has {} faces.")
    assert message.values == ("A {name}", "1,200")


def test_joining_messages_keeps_each_template():
    message = Message("Step {}.", 2)
    assert ("A {b}. " + message + " C.", joined("", "A.", "", message)) == ("A {b}. Step 2. C.", "A. Step 2.")
    assert [part.template for part in ("A. " + message).values] == ["A. ", "Step {}."]


def test_a_cache_drops_what_was_used_least_recently():
    cache, made = Cache(2), []
    for key in "abacab":
        cache.get(key, lambda key=key: made.append(key) or key)
    assert made == ["a", "b", "c", "b"]


def test_a_cache_keeps_within_its_budget_but_for_the_last_two():
    cache = Cache(10, weigh=lambda value: value, budget=10)
    for value in (3, 4, 2, 5):
        cache.put(value, value)
    assert [cache.find(key) for key in (3, 4, 2, 5)] == [None, None, 2, 5]
    cache.put(20, 20)
    assert [cache.find(key) for key in (2, 5, 20)] == [None, 5, 20]
