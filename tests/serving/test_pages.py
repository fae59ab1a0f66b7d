"""The pages of `cmtb serve` and `cmtb show`, in a browser."""

import itertools
import os
import shutil

import pytest

import cmtb_plugin
from cmtb_plugin.corpus.conll import format_conllu
from tests.annotation.examples import GLOSSED
from tests.serving.support import LIMIT, ChainParser, serving
from tests.support import tree_of

VISIBLE_TEXTS = """return [...document.querySelectorAll(arguments[0])]
    .map(node => ({text: node.textContent, ...node.getBoundingClientRect().toJSON()}))
    .filter(box => box.width)"""


class Browser:
    def __init__(self, driver, downloads):
        self.driver, self.downloads = driver, downloads

    def resize(self, width):
        metrics = {"width": width, "height": 900, "deviceScaleFactor": 1, "mobile": False}
        self.driver.execute_cdp_cmd("Emulation.setDeviceMetricsOverride", metrics)

    def find(self, selector):
        return self.driver.find_element("css selector", selector)

    def value(self, name):
        return self.find(f"[name={name}]").get_property("value")

    def boxes(self, selector):
        return self.driver.execute_script(VISIBLE_TEXTS, selector)

    def submit(self, **values):
        for name, value in values.items():
            field = self.find(f"[name={name}]")
            self.driver.execute_script("arguments[0].value = arguments[1]", field, value)
        self.driver.execute_script("window.isOld = true")
        self.find("#draw").click()
        is_new = "return !window.isOld && document.readyState == 'complete'"
        self.wait(lambda: self.driver.execute_script(is_new))

    def download(self, selector, name):
        self.find(selector).click()
        saved = self.downloads / name
        self.wait(lambda: saved.exists() and saved.stat().st_size)
        return saved

    def wait(self, condition):
        from selenium.webdriver.support.ui import WebDriverWait

        WebDriverWait(self.driver, 60, 0.05).until(lambda _: condition())


@pytest.fixture(scope="module")
def browser(tmp_path_factory):
    webdriver = pytest.importorskip("selenium.webdriver", reason="needs selenium")
    chromium, driver = shutil.which("chromium"), shutil.which("chromedriver")
    if not (chromium and driver):
        pytest.skip("needs chromium and chromedriver on the PATH")
    options, downloads = webdriver.ChromeOptions(), tmp_path_factory.mktemp("downloads")
    options.binary_location = chromium
    flags = "headless disable-gpu disable-quic no-first-run disable-background-networking "
    flags += "disable-component-update disable-sync window-size=1200,900"
    is_root = hasattr(os, "geteuid") and os.geteuid() == 0
    for flag in flags.split() + ["no-sandbox"] * is_root:
        options.add_argument(f"--{flag}")
    options.add_argument("--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1")
    options.add_experimental_option("prefs", {"download.default_directory": str(downloads)})
    with webdriver.Chrome(options, webdriver.ChromeService(driver)) as running:
        yield Browser(running, downloads)


@pytest.fixture(scope="module")
def address():
    with serving([("first", ChainParser("sv")), ("second", ChainParser("he"))]) as client:
        yield str(client.base_url)


@pytest.fixture
def form(browser, address):
    browser.resize(1_200)
    browser.driver.get(address)
    return browser


@pytest.fixture
def show(browser, cmtb, write, tmp_path):
    def show(conllu):
        assert cmtb("show", write("trees.conllu", conllu), "-o", tmp_path / "page.html").status == 0
        browser.driver.get((tmp_path / "page.html").as_uri())

    return show


def overlap(a, b):
    """Boxes have some room around their letters."""
    across = min(a["right"], b["right"]) - max(a["left"], b["left"])
    return across > 0 and min(a["bottom"], b["bottom"]) - max(a["top"], b["top"]) > 3


def test_a_long_tree_fits_any_window_and_no_text_covers_another(browser, show):
    words = [f"{'wo' * (number % 5)}{number}" for number in range(60)]
    heads = [0, *(max(number - number % 7, 1) for number in range(1, 60))]
    labels = " ".join(["root", *["compound:redup", "obl", "cc"] * 20][:60])
    show(format_conllu(tree_of(" ".join(words), heads, labels)))
    for width in (320, 390, 700, 1_000, 1_900):
        browser.resize(width)
        assert [box["text"] for box in browser.boxes("text[data-word]")] == words
        texts = browser.boxes("text")
        assert min(box["left"] for box in texts) > 0
        assert 0.6 * width < max(box["right"] for box in texts) < width
        assert min(box["height"] for box in texts) > 9
        assert not [pair for pair in itertools.combinations(texts, 2) if overlap(*pair)]


def test_glosses_stand_under_their_words_and_the_translation_under_the_tree(browser, show):
    browser.resize(1_200)
    show(GLOSSED)
    words, glosses = browser.boxes("text[data-word]"), browser.boxes(".gloss")
    assert [box["text"] for box in glosses] == ["child-PL", "ADD", "river-LOC", "3>3-be_at-NPST"]
    for word, gloss in zip(words, glosses, strict=False):
        assert abs(word["left"] + word["right"] - gloss["left"] - gloss["right"]) < 4
        assert word["bottom"] < gloss["top"]
    (token,), (translation,) = browser.boxes("g.token"), browser.boxes(".translation")
    assert [word["text"] for word in words if overlap(word, token)] == ["Kamun", "ta"]
    assert token["text"] == "Kamunta" and token["bottom"] < translation["top"]
    assert "<b>dog</b>" in translation["text"]


def test_the_page_saves_a_tree_as_the_command_does(form, cmtb):
    form.submit(data=GLOSSED)
    parsed = form.download("#download", "parsed.conllu")
    assert cmtb_plugin.read_trees(parsed)[0].heads == (0, 1, 2, 3, 4)
    for kind, suffix in (("svg", "svg"), ("latex", "tex")):
        saved = form.download(f"[download$={suffix}]", f"river_1.{suffix}")
        assert saved.read_text("utf-8") == cmtb("show", parsed, "--format", kind).out


def test_typed_text_stays_text_and_runs_in_its_own_direction(form):
    lines = ["Hägern </textarea><b> väntar", "אני אוהב Microsoft Windows"]
    form.find("#data").send_keys("\n".join(lines))
    form.submit(layout="tokenized")
    for number, line in enumerate(lines, 1):
        words = sorted(form.boxes(f"#sentence-{number} text[data-word]"), key=lambda box: box["x"])
        assert [word["text"] for word in words] == line.split()[:: 1 if number == 1 else -1]
    assert form.value("data") == "\n".join(lines)
    assert form.driver.execute_script("return performance.getEntriesByType('resource')") == []


def test_the_form_fits_a_telephone(form):
    form.resize(390)
    form.submit(data="Hägern väntar vid bäcken hela dagen och fångar sedan en liten fisk.")
    assert max(box["right"] for box in form.boxes("main *")) < 390


def test_a_paste_over_the_limit_stays_in_the_form(form):
    text = "Hägern väntar.\n" * (LIMIT // 15)
    form.submit(data=text, model="he-second", layout="sentences")
    assert "over the limit" in form.find("#error").text
    assert [form.value(x) for x in ("data", "model", "layout")] == [text, "he-second", "sentences"]


def test_after_back_the_form_agrees_with_the_trees(form):
    form.submit(data="Först")
    form.find("#data").send_keys(" sedan")
    form.submit(model="he-second")
    assert form.find("#result").text == "he-second has parsed 1 sentence."
    form.driver.back()
    form.wait(lambda: form.find("#result").text.startswith("sv-first"))
    assert [box["text"] for box in form.boxes("text[data-word]")] == ["Först"]
    assert (form.value("data"), form.value("model")) == ("Först", "sv-first")
