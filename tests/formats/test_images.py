"""An item's images: found wherever they stand, bound by their bytes, and refused when unsound."""

import json
from base64 import b64encode
from random import Random

import pytest
from support.pictures import data_url, picture
from support.spans import agent, chat, document, says

import axcal
from axcal import InputError, Item
from axcal.core.messages import as_text
from axcal.formats.items import read_items, write_items

RED, BLUE = picture("red"), picture("blue")
URL, BASE64 = data_url(RED), b64encode(RED).decode()


@pytest.fixture
def read(tmp_path):
    folder = tmp_path / "data"
    folder.mkdir()
    for name, data in (("red.png", RED), ("blue.png", BLUE)):
        (folder / name).write_bytes(data)

    def read(*rows, **options):
        lines = (json.dumps({"response": "Red."} | row) for row in rows)
        (folder / "items.jsonl").write_text("\n".join(lines))
        return read_items(folder / "items.jsonl", **options).items

    return read


def user(*parts):
    return [{"role": "user", "content": [{"type": "text", "text": "Look:"}, *parts]}]


PART = {"type": "image_url", "image_url": {"url": URL}}


@pytest.mark.parametrize(
    "row",
    [
        {"query": user(PART)},
        {"query": user({"type": "image_url", "image_url": {"url": "red.png"}})},
        {"query": user({"type": "input_image", "image_url": URL})},
        {"query": user({"type": "image", "source": {"type": "base64", "data": BASE64}})},
        {"query": user({"type": "blob", "modality": "image", "content": BASE64})},
        {"query": user({"type": "file", "mediaType": "image/png", "url": URL})},
        {"query": user({"image": {"format": "png", "source": {"bytes": BASE64}}})},
        {"query": [{"role": "user", "content": "Look:", "images": [BASE64]}]},
        {
            "query": [
                {
                    "role": "user",
                    "parts": [{"inlineData": {"mimeType": "image/png", "data": BASE64}}],
                }
            ]
        },
        {"query": user({"type": "tool_result", "tool_use_id": "c", "content": [PART]})},
        {"response": [{"role": "tool", "tool_call_id": "c", "content": [PART]}]},
        {"response": [PART]},
        {"context": ["A passage.", PART]},
    ],
)
def test_an_image_part_is_named_in_its_place_and_survives_a_file(read, tmp_path, row):
    [item] = read(row)
    [image] = item.images
    assert (image.data, image.inline, item.image_urls()) == (RED, True, {image.name: URL})
    assert image.name in f"{as_text(item.query)}{item.context}{as_text(item.response)}"
    for name in ("out.jsonl", "out.csv"):
        write_items(tmp_path / name, [item])
        [again] = read_items(tmp_path / name).items
        assert (again.images, again.fingerprint()) == (item.images, item.fingerprint())


@pytest.mark.parametrize(
    "cell",
    [
        ["red.png", data_url(BLUE)],
        "red.png; blue.png",
        "red.png\r\n./blue.png",
        "['red.png', 'blue.png']",
    ],
)
def test_the_images_column_lists_paths_or_data_urls(read, cell):
    assert [image.data for image in read({"images": cell})[0].images] == [RED, BLUE]


def test_an_item_is_bound_and_grouped_by_its_images_bytes_and_not_their_names(read):
    rows = [
        {"query": "Which colour?", "images": [source]} for source in ("red.png", URL, "blue.png")
    ]
    by_path, by_url, other = read(*rows)
    for trait in (Item.fingerprint, Item.texts, lambda item: item.group):
        assert trait(by_path) == trait(by_url) != trait(other)
    assert "red" not in repr(by_path.blind().images)


def test_a_turn_has_only_the_images_that_were_sent_by_then(read):
    talk = [*user(), {"role": "assistant", "content": "At what?"}, *user(PART)]
    turns = read({"response": [*talk, {"role": "assistant", "content": "Red."}]}, turns="each")
    assert [len(turn.blind().images) for turn in turns] == [0, 1]


def test_what_is_no_image_stays_as_it_was(read):
    rows = read({"image": "python:3.12"}, {"image": "red.png"}, {"images": []})
    assert [len(item.images) for item in rows] == [0, 1, 0]
    assert rows[0].content() == {"response": "Red."}
    [item] = read({"query": user(PART), "images": 3}, columns={"images": ""})
    assert (item.images, as_text(item.query)) == ((), "[user] Look:\n[image_url]")


@pytest.mark.parametrize(
    ("source", "data", "cause"),
    [
        ("gone.png", None, "is no file"),
        ("../secret.png", RED, "outside the items' folder"),
        ("link.png", None, "outside the items' folder"),
        ("http://127.0.0.1:9/a.png", None, "fetches none"),
        ("cut.png", RED[:-30], "is damaged"),
        ("cut.jpg", picture("red", "JPEG", 200)[:-200], "is damaged"),
        ("page.png", b"<svg onload='x'/>", "not PNG, JPEG"),
        ("data:image/png;base64,é", None, "not base64"),
        ("wide.png", picture("red", size=(8_001, 1)), "8,000 pixels"),
        ("heavy.png", RED + bytes(20_000_000), "limit of 20 MB"),
        ("a\0.png", None, "neither a path"),
    ],
    ids=lambda value: value[:9] if isinstance(value, str) else "",
)
def test_an_unsound_image_is_an_error_that_names_its_row(read, tmp_path, source, data, cause):
    (tmp_path / "secret.png").write_bytes(RED)
    (tmp_path / "data" / "link.png").symlink_to(tmp_path / "secret.png")
    if data:
        (tmp_path / "data" / source).write_bytes(data)
    for row in ({"images": [source]}, {"query": user({"type": "image_url", "image_url": source})}):
        with pytest.raises(InputError, match=f"items.jsonl line 2: the image .*{cause}"):
            read({}, row)


@pytest.mark.parametrize("kind", ["PNG", "JPEG", "WEBP", "GIF"])
def test_damaged_bytes_are_read_or_refused_without_a_crash(kind):
    random, sound = Random(0), picture("red", kind)
    assert (
        read_items([Item(response="", images=[data_url(sound)])]).items[0].images[0].data == sound
    )
    refused = 0
    for _ in range(40):
        data = bytearray(sound[: random.randrange(9, len(sound) + 40)])
        data[random.randrange(len(data))] = random.randrange(256)
        try:
            read_items([{"response": "", "images": data_url(bytes(data))}])
        except InputError:
            refused += 1
    assert refused > 10


def test_a_file_that_changes_during_a_run_is_never_sent(read, tmp_path):
    [item] = read({"images": "red.png"})
    (tmp_path / "data" / "red.png").write_bytes(BLUE)
    with pytest.raises(InputError, match="changed after its item was read"):
        item.image_urls()


def test_an_import_keeps_the_images_that_a_trace_holds_and_counts_the_others(tmp_path):
    parts = [{"type": "blob", "content": BASE64}, {"type": "uri", "uri": "gs://bucket/a.png"}]
    asked = {"role": "user", "parts": [part | {"modality": "image"} for part in parts]}
    spans = [agent("t"), chat("t", "c", 1, [asked], says("assistant", "Red."))]
    (tmp_path / "s.json").write_text(json.dumps(document(spans)))
    found = axcal.import_items(tmp_path / "s.json")
    assert list(found.items[0].image_urls().values()) == [URL]
    assert "image (1)" in found.notes[0]
