"""A room, through the routes that phones call."""

import secrets

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as some
from starlette.applications import Starlette
from starlette.testclient import TestClient

import mfdemo
from mfdemo.engine.settings import DEFAULTS
from mfdemo.render.tables import as_csv
from mfdemo.room import items, limits, rehearsal, routes
from mfdemo.room.bet import Score
from mfdemo.room.limits import Refusal
from mfdemo.room.registry import Registry
from mfdemo.room.room import Room


@pytest.fixture
def rooms(monkeypatch):
    monkeypatch.setattr(routes, "rooms", Registry())
    return routes.rooms


@pytest.fixture
def room(rooms):
    return rooms.open("presenter", items.ARTISTS, "artist")


@pytest.fixture
def client(rooms):
    return TestClient(Starlette(routes=routes.ROUTES, middleware=routes.MIDDLEWARE))


class Phone:
    def __init__(self, client, code, key=""):
        self.client, self.token = client, secrets.token_hex(16)
        self.joined = self.call("join", code=code, key=key)

    def call(self, name, **body):
        return self.client.post(f"/r/{name}", json={"token": self.token, **body})

    def sync(self, *taps, **more):
        return self.call("sync", taps=taps, **more).json()


def rehearsed(room):
    rehearsal.beat(room)
    while room.rehearsing:
        room.refit()
        rehearsal.beat(room)
    room.refit()
    return room


@given(
    taps=some.lists(
        some.tuples(some.integers(0, 4), some.none() | some.integers(0, 5)), max_size=12
    ),
    seed=some.integers(0, 99),
)
def test_messages_that_come_again_change_nothing(taps, seed):
    room, rng, expected = Room("CODE", tuple("abcde"), "item"), np.random.default_rng(seed), {}
    person = room.join("token")
    for number, (item, value) in enumerate(taps, 1):
        room.answer(person, number, item, value)
        expected[item] = value
        again = int(rng.integers(number))
        room.answer(person, again + 1, *taps[again])
    assert person.answers == {item: value for item, value in expected.items() if value is not None}
    assert np.nansum(person.ratings) == sum(person.answers.values())


def test_joining_twice_is_one_person_and_a_phone_sees_only_its_own(client, room):
    ana, ben = Phone(client, room.code.lower()), Phone(client, room.code)
    assert ana.call("join", code=room.code).json()["handle"] == ana.joined.json()["handle"]
    assert len(room.people) == 2 and len({person.handle for person in room.people.values()}) == 2
    ana.sync([1, 3, 5], [2, 4, 0])
    assert ben.sync([1, 7, 2], list=True)["answers"] == [[7, 2]]
    assert ana.sync()["answers"] == [[3, 5], [4, 0]]
    assert room.key not in ana.joined.text and "set-cookie" not in ana.joined.headers


def test_a_guess_is_made_before_its_answer_and_shown_only_after(client, room):
    rehearsed(room)
    low, high = Phone(client, room.code), Phone(client, room.code)
    assert low.joined.json()["bets"] == {}
    bets = [phone.sync([1, 0, value])["bets"] for phone, value in ((low, 1), (high, 5))]
    assert list(bets[0]) == ["0"] and bets[0] == bets[1]
    others = [p.ratings[0] for p in room.people.values() if p.simulated]
    assert bets[0]["0"][2] == pytest.approx(np.nanmean(others), abs=0.051)
    assert low.sync([2, 1, 3])["bets"]["1"][0] < high.sync([2, 1, 3])["bets"]["1"][0]


def test_an_answer_that_was_changed_after_the_reveal_is_not_scored(client, room):
    before, phone = rehearsed(room).score().answers, Phone(client, room.code)
    phone.sync([1, 0, 4])
    assert room.score().answers == before + 1
    assert phone.sync([2, 0, None], [3, 0, 5])["bets"] == {} and room.score().answers == before


def test_in_rehearsal_the_overfitted_model_loses_and_the_people_are_marked(room):
    errors = rehearsed(room).score().errors
    assert errors["Overfitted model"] > 1.1 * errors["Tuned model"]
    data = room.data()
    assert data.listeners.str.startswith("simulated-").all() and "simulated" in data.about.source
    rehearsal.end(room)
    assert not room.people and room.data() is None and not room.score().answers


@pytest.mark.parametrize(
    ("errors", "words"),
    [
        ((1, 2, 1.2), "is winning"),
        ((1, 2, 1.01), "not winning"),
        ((1, 2, 0.9), "losing to the room's"),
        ((1, 0.8, 2), "losing to the overfitted"),
    ],
)
def test_the_score_is_honest(errors, words):
    assert words in str(Score.of(np.tile(errors, (50, 1))))
    assert "Too early" in str(Score.of(np.tile(errors, (5, 1))))


@pytest.mark.parametrize("algorithm", ["als", "sgd", "implicit", "bpmf"])
def test_a_list_holds_only_the_unrated_and_follows_the_presenter(client, room, algorithm):
    phone, model = Phone(client, rehearsed(room).code), next(iter(room.people.values()))
    phone.sync(
        *([n + 1, item, value] for n, (item, value) in enumerate(list(model.answers.items())[:20]))
    )
    lists = []
    for changes in ({"lam": 0.001, "k": 8}, {"lam": 1, "k": 2}):
        room.settings = DEFAULTS.but(algorithm=algorithm, **changes)
        room.refit()
        lists.append((reply := phone.sync(list=True))["list"])
    rated = {room.items[item] for item, value in reply["answers"] if value}
    assert len(lists[0]) == 5 and not rated & {entry["name"] for entry in lists[0]}
    assert lists[0] != lists[1] and reply["twin"] == model.handle
    assert ("λ = 1" in reply["model"]) == (algorithm != "bpmf")


def test_freezing_holds_the_data_but_no_deleted_answer(client, room):
    ana, ben = Phone(client, rehearsed(room).code), Phone(client, room.code)
    handle = ana.sync([1, 0, 5])["handle"]
    room.freeze(True)
    frozen = room.data()
    ben.sync([1, 0, 1])
    assert room.data() is frozen and len(room.data(live=True)) == len(frozen) + 1
    ana.call("leave")
    assert handle in frozen.listeners and handle not in room.data().listeners
    assert handle not in room.models.tuned.data.listeners and ana.call("sync").status_code == 410


def test_the_saved_answers_load_as_the_same_data(room, tmp_path):
    data = rehearsed(room).data()
    (tmp_path / "a.csv").write_bytes(as_csv(data.table.rename(columns={"value": "rating"})))
    loaded = mfdemo.load(tmp_path / "a.csv")
    assert loaded.kind == "ratings" and loaded.table.values.tolist() == data.table.values.tolist()


def test_guessing_codes_is_slowed_but_stops_no_scan_and_no_answer(client, room):
    early = Phone(client, room.code)
    assert client.get("/r/WRONG").text == client.get(f"/r/{room.code}").text
    tries = [Phone(client, f"BBB{n}").joined.status_code for n in range(230)]
    assert set(tries[:200]) == {404} and tries.count(429) > 15
    assert 429 in {Phone(client, code).joined.status_code for code in ("BBB", "BBB", room.code)}
    assert Phone(client, room.code, room.key).joined.is_success
    assert early.sync([1, 0, 3])["heard"] == 1


def test_the_limits_are_refused_in_words(client, rooms, room, monkeypatch):
    monkeypatch.setattr(limits, "PEOPLE", 2)
    phone, _, late = (Phone(client, room.code) for _ in range(3))
    assert "holds 2 people" in late.joined.json()["problem"]
    replies = [phone.sync() for _ in range(90)]
    assert "heard" in replies[59] and any(
        "too fast" in reply.get("problem", "") for reply in replies
    )
    with pytest.raises(Refusal, match="limit of 20 rooms"):
        for n in range(20):
            rooms.open(str(n), items.ARTISTS)


@pytest.mark.parametrize(
    "taps",
    [[[1, 30, 3]], [[1, -1, 3]], [[1, 0, 6]], [[1, 0, True]], [[1, 0]], [1], "a", [[0.5, 0, 1]]],
)
def test_a_bad_answer_is_refused(client, room, taps):
    assert Phone(client, room.code).call("sync", taps=taps).status_code == 400
    assert not next(iter(room.people.values())).answers


@pytest.mark.parametrize(
    "content", [b"", b"[]", b"\xff", b'{"token": 1}', b"[" * 9000, b" " * 20_000], ids=range(6)
)
def test_a_bad_message_is_refused(client, content):
    assert client.post("/r/sync", content=content).status_code in (400, 413)


def test_a_room_ends_when_it_is_closed_or_left_alone(client, rooms, room):
    phone, other = Phone(client, room.code), rooms.open("another", items.ARTISTS)
    rooms.close("someone else")
    rooms.expire()
    assert rooms.of("presenter") is room and rooms.of(None) is None
    room.used -= 3600 * limits.HOURS
    rooms.expire()
    assert "has closed" in phone.sync()["problem"] and rooms.of("another") is other


def test_a_pasted_list():
    assert items.pasted(" Up \r\n\nup\nA\tB\nC\nD\nE") == ("up", "A B", "C", "D", "E")
    for text, cause in (("a\nb", "has 2"), ("a\nb\nc\nd\n" + "e" * 61, "over 60 characters")):
        with pytest.raises(Refusal, match=cause):
            items.pasted(text)


def test_the_phone_page_is_light(client):
    assert len(client.get("/r/ANY").content) < 100_000


def test_a_model_that_ignores_tastes_gives_no_personal_reasons(room):
    ratings = next(iter(rehearsed(room).people.values())).ratings
    assert any("because you" in entry["reason"] for entry in room.models.suggestions(ratings))
    room.settings = DEFAULTS.but(k=2, lam=50, biases=True)
    room.refit()
    reasons = {entry["reason"] for entry in room.models.suggestions(ratings)}
    assert reasons == {"from the room's answers alone"}
    assert f"({room.score().answers} simulated)" in str(room.score())
