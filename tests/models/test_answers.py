"""Which failures are the clips' own, and which are the server's."""

import pytest

from reelsift.errors import ReelsiftError
from reelsift.models.answers import ServerWatch, keep_answers
from reelsift.models.forgetting import forget_unreadable
from reelsift.models.request import ModelReply, NoReply, Refusal, Unreadable
from reelsift.storage.journal import Journals, JournalWriter
from reelsift.storage.layout import Layout

REPLIES = {".": {"caption": "fine"}, "u": Unreadable("!!!!"), "r": Refusal.because("filtered"), "n": NoReply("busy")}


def keep(journals, letters, earlier_answers, answers_control):
    replies = (ModelReply(str(place), REPLIES[letter]) for place, letter in enumerate(letters))
    watch = ServerWatch("caption", earlier_answers, lambda: answers_control)
    return keep_answers(journals.folder("caption"), "model", {"caption": str}, replies, watch)


@pytest.mark.parametrize(
    ("letters", "earlier_answers"),
    [("u", 0), ("r", 0), ("n", 0), ("uuu.", 0), ("r" * 20 + ".", 0), ("u" * 9, 23), ("r" * 9, 23), ("n" * 9, 23)],
)
def test_small_jobs_and_the_clips_that_are_left_end_well_on_a_working_server(tmp_path, letters, earlier_answers):
    journals = Journals(tmp_path, "pack")
    assert keep(journals, letters, earlier_answers, answers_control=True) == letters.count("n")
    assert len(journals.answers("caption", [])) == len(letters) - letters.count("n")


@pytest.mark.parametrize(
    ("letters", "earlier_answers", "answers_control"),
    [
        ("u", 0, False),
        ("rr", 100, False),
        ("." * 20 + "uu", 0, False),
        ("." * 20 + "u" * 8, 0, False),
        ("uuu." * 3, 0, True),
        ("r" * 50, 0, True),
        ("n" * 8, 0, True),
    ],
)
def test_a_faulty_server_leaves_only_its_readable_answers(tmp_path, letters, earlier_answers, answers_control):
    journals = Journals(tmp_path, "pack")
    with pytest.raises(ReelsiftError, match="A sample: "):
        keep(journals, letters, earlier_answers, answers_control)
    assert len(journals.answers("caption", [])) == letters.count(".")


def test_unreadable_reviews_of_the_first_release_are_forgotten_too(tmp_path):
    layout = Layout(tmp_path)
    journals = Journals(layout.journals, "pack")
    with JournalWriter(journals.folder("review")) as journal:
        journal.append(["read", "unread"], 1, review_score=[85.0, None], unreadable=[None, None])
    assert forget_unreadable(layout) == 1
    assert journals.answers("review", []).index.tolist() == ["read"]
