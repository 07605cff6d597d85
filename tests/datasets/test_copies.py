import pytest
from PIL import Image, ImageDraw, ImageEnhance, ImageOps

from dentalscreen.datasets import KnownPhotos, fingerprint, load_dataset, with_groups
from tests.datasets.scenes import save, scene

RECOGNISED = {
    "same": lambda image: image,
    "shrunk": lambda image: image.resize((120, 90)),
    "enlarged": lambda image: image.resize((1600, 1200)),
    "mirrored": ImageOps.mirror,
    "on its side": lambda image: image.rotate(90, expand=True),
}
CHANGES = RECOGNISED | {
    "turned": lambda image: image.rotate(35),
    "cropped": lambda image: image.crop((50, 40, 180, 140)),
    "stretched": lambda image: image.resize((200, 200)),
    "grey": ImageOps.grayscale,
    "burnt": lambda image: ImageEnhance.Contrast(image).enhance(2.5),
    "dark": lambda image: ImageEnhance.Brightness(image).enhance(0.25),
    "several": lambda image: ImageOps.mirror(image).rotate(-20).crop((20, 15, 180, 135)),
}


def groups_in(folder) -> set[frozenset[str]]:
    examples = with_groups(load_dataset(folder)).examples
    return {frozenset(e.path.stem for e in examples if e.group == one.group) for one in examples}


@pytest.fixture(scope="module")
def pairs(tmp_path_factory):
    """A different picture for each change, so that no third file can link a pair."""
    folder = tmp_path_factory.mktemp("pairs")
    for seed, (name, change) in enumerate(CHANGES.items()):
        save(folder, {f"{name} original.png": scene(seed), f"{name}.jpg": change(scene(seed))})
    return folder


def test_each_kind_of_copy_joins_its_original_and_nothing_else(pairs):
    assert groups_in(pairs) == {frozenset({name, f"{name} original"}) for name in CHANGES}


def test_two_crowds_of_close_copies_are_joined(tmp_path):
    for kind in ("same", "several"):
        for n in range(14):
            save(tmp_path, {f"{kind} {n}.jpg": CHANGES[kind](scene(0))}, quality=85 + n)
    assert len(groups_in(tmp_path)) == 1


def test_a_shared_caption_does_not_make_copies(tmp_path):
    for seed in range(4):
        picture = scene(seed, (320, 240))
        draw = ImageDraw.Draw(picture)
        draw.rectangle((0, 200, 320, 240), "white")
        draw.text((8, 205), "Stock photo 2Bx7Rk, © 48", "black", font_size=25)
        save(tmp_path, {f"{seed}.jpg": picture})
    assert len(groups_in(tmp_path)) == 4


def test_blank_tiny_and_broken_files_are_grouped_only_when_identical(tmp_path):
    red, blue = (Image.new("RGB", (50, 40), colour) for colour in ("red", "blue"))
    odd = {"dot.png": scene(0, (1, 1)), "line.png": scene(0, (900, 1)), "broken.jpg": b"no"}
    save(tmp_path, odd | {"red.png": red, "red again.bmp": red, "blue.png": blue})
    assert {group for group in groups_in(tmp_path) if len(group) > 1} == {
        frozenset({"red", "red again"})
    }


def test_people_and_copies_join_into_one_group(tmp_path):
    save(
        tmp_path,
        {f"{name}.jpg": scene(seed) for name, seed in zip("abcd", (0, 1, 1, 2), strict=True)},
    )
    (tmp_path / "labels.csv").write_text("file,person\na.jpg,1\nb.jpg,1\nc.jpg,2\nd.jpg,\n")
    assert groups_in(tmp_path) == {frozenset("abc"), frozenset("d")}


def test_fingerprints_survive_saving_again_and_tell_photos_apart(pairs):
    examples = {example.path.stem: example for example in load_dataset(pairs).examples}
    known = KnownPhotos(fingerprint(examples[f"{name} original"]) for name in RECOGNISED)
    assert {name for name in CHANGES if examples[name] in known} == set(RECOGNISED)
    assert examples["same"] not in KnownPhotos([])


def test_the_fingerprint_that_models_store_does_not_change(pairs):
    examples = {example.path.stem: example for example in load_dataset(pairs).examples}
    assert examples["same original"] in KnownPhotos(["zMHVhuv6MOhwCecn"])
