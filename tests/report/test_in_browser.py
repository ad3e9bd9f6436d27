"""Reports in Chromium, wide and narrow. These tests skip where it is not on the PATH."""

import csv
import itertools
import shutil
from dataclasses import replace

import numpy as np
import pytest
from colorspacious import cspace_convert
from matplotlib import colormaps, colors, font_manager
from playwright.sync_api import sync_playwright
from pypdf import PdfReader

import artmi_engine as artmi
from artmi_engine.report.figures import canvas
from artmi_engine.report.terminal import show
from support import ENGINE, MOCHA, PROJECT, needs_recordings

CHROMIUM = shutil.which("chromium") or shutil.which("chromium-browser")
QUIET = ["--disable-background-networking", "--disable-component-update", "--disable-quic"]
AWKWARD = {"t": "<b>", "k": "[red]", "s": "$x$", "p": "_p&amp;", "sh": "t͡ʃʰ", "aa": "ɑ̃ː", "n": "ŋ"}
SPEAKER = "<script>console.error(1)</script>"
STUDY = {
    "estimator": "heldout:effort=0.1,folds=2",
    "analyses": {
        "pipeline": {},
        "counted": {"run": "pipeline", "estimator": "counts", "stream": ["TT", "LL"]},
        "sweep-lag": {"ms": [-40, 0, 40], "estimator": "copula", "rep": "position"},
        "classify": {"factor": "phone", "classifier": "hmm:gaussians=1", "stream": "ema"},
        "cluster": {"samples": 2, "stream": "ema"},
    },
}
# Each text's box, which figure holds it, and its size in pixels as drawn.
TEXTS = """[...document.querySelectorAll('svg')].map(svg => ({
    frame: svg.getBoundingClientRect().toJSON(),
    texts: [...svg.querySelectorAll('text')].map(text => ({
        ...text.getBoundingClientRect().toJSON(),
        words: text.textContent,
        size: parseFloat(getComputedStyle(text).fontSize) * svg.getScreenCTM().a,
    })),
}))"""


@pytest.fixture(scope="module")
def browser():
    if not CHROMIUM:
        pytest.skip("Chromium is not installed")
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=CHROMIUM, args=QUIET)


@pytest.fixture(scope="module")
def awkward(tmp_path_factory):
    """Synthetic speech with odd names, and with three sensors almost on one spot."""

    def renamed(u):
        tier = artmi.Tier("phones", [(a, b, AWKWARD.get(x, x)) for a, b, x in u.tiers[0]])
        samples = np.hstack([u.ema.samples, u.ema.samples[:, :3] + 0.2, u.ema.samples[:, :3] - 0.2])
        names = [*u.ema.channels, *(f"{s}_{a}" for s in ("<i>$a$", "beside") for a in "xyz")]
        ema = replace(u.ema, samples=samples, channels=names)
        return replace(u, speaker=SPEAKER, tiers=[tier], ema=ema)

    corpus = map(renamed, artmi.synthetic_corpus(speakers=1, utterances=14))
    result, folder = artmi.run_study(STUDY, corpus, engine=ENGINE), tmp_path_factory.mktemp("odd")
    assert not result.provenance["left_out"]
    result.save(folder)
    return result, folder


def overlap(one, other):
    across = min(one["right"], other["right"]) - max(one["left"], other["left"])
    return min(across, min(one["bottom"], other["bottom"]) - max(one["top"], other["top"]))


def inspected(browser, folder, width):
    """The page's text and its figures' texts, after asserting that all is in order."""
    page, requests, complaints = browser.new_page(viewport={"width": width, "height": 800}), [], []
    page.on("request", lambda request: requests.append(request.url))
    page.on("console", lambda message: complaints.append(message.text))
    page.on("pageerror", lambda error: complaints.append(error))
    page.goto(address := (folder / "report.html").as_uri())
    page.evaluate("document.querySelectorAll('details').forEach(each => each.open = true)")
    assert [url for url in requests if not url.startswith("data:")] == [address]
    assert complaints == []
    assert page.evaluate("document.documentElement.scrollWidth") <= width
    headings = page.locator("h2").all_inner_texts()
    assert (headings[0], headings[-1]) == ("Findings", "Methods")
    figures = page.evaluate(TEXTS)
    assert len(figures) == len(list(folder.glob("figures/*.svg"))) > 0
    for figure in figures:
        pairs = itertools.combinations(figure["texts"], 2)
        assert [(a["words"], b["words"]) for a, b in pairs if overlap(a, b) > 1] == []
        for text in figure["texts"]:
            assert overlap(text, figure["frame"]) > min(text["width"], text["height"]) - 1, text
            assert text["size"] > 7.5
    words = page.evaluate("[...document.querySelectorAll('p, td')].map(each => each.textContent)")
    page.close()
    return words, [{text["words"] for text in figure["texts"]} for figure in figures]


@pytest.mark.parametrize("width", [1280, 360])
def test_odd_labels_appear_as_typed(browser, awkward, width):
    words, figures = inspected(browser, awkward[1], width)
    assert {*AWKWARD.values(), "<i>$a$"} <= set(words)
    assert any(text.startswith(f"Speaker {SPEAKER}.") for text in words)
    assert sum(set(AWKWARD.values()) <= texts for texts in figures) == 5
    assert sum("<i>$a$" in texts for texts in figures) >= 4


def test_odd_labels_in_a_pdf_and_in_the_terminal(awkward, capsys):
    (pdf,) = awkward[1].glob("figures/pipeline-*-by-phone.pdf")
    show(awkward[0].presented().blocks(in_full=True))
    for text in (PdfReader(pdf).pages[0].extract_text(), capsys.readouterr().out):
        assert [
            label for label in ("<b>", "[red]", "$x$", "_p&amp;", "ŋ") if label not in text
        ] == []


def test_the_demo(browser, cli, tmp_path):
    assert cli("demo", tmp_path / "demo", "--out", tmp_path / "out").status == 0
    for width in (1280, 360):
        assert "synthetic" in inspected(browser, tmp_path / "out", width)[0][0]


@needs_recordings
def test_mocha(browser, tmp_path):
    study = {
        **STUDY,
        "analyses": {k: STUDY["analyses"][k] for k in ("pipeline", "classify", "cluster")},
    }
    artmi.run_study(study, MOCHA, engine=ENGINE).save(tmp_path)
    for width in (1280, 360):
        assert "ul for m, b, p" in inspected(browser, tmp_path, width)[0][0]


def test_the_figures_font_has_the_ipa():
    font = font_manager.get_font(font_manager.findfont(canvas.FONTS[0], fallback_to_default=False))
    with (PROJECT / "artmi_engine/data/phonology/data/ipa.csv").open(encoding="utf-8") as stream:
        symbols = "".join([*(row[0] for row in csv.reader(stream)), *AWKWARD.values()])
    # X-SAMPA has a barred upsilon, which is no IPA letter.
    assert {symbol for symbol in symbols if not font.get_char_index(ord(symbol))} <= {"ᵿ"}


@pytest.mark.parametrize("kind", ["protanomaly", "deuteranomaly", "tritanomaly"])
def test_colours_stay_apart_for_colour_blind_readers(kind):
    def seen(shades):
        blind = {"name": "sRGB1+CVD", "cvd_type": kind, "severity": 100}
        simulated = cspace_convert(colors.to_rgba_array(shades)[:, :3], blind, "sRGB1")
        return cspace_convert(np.clip(simulated, 0, 1), "sRGB1", "CAM02-UCS")

    assert (
        min(np.linalg.norm(a - b) for a, b in itertools.combinations(seen(canvas.COLOURS), 2)) > 10
    )
    assert (np.diff(seen(colormaps[canvas.SHADES](np.linspace(0, 1, 20)))[:, 0]) > 0).all()
