"""Whether a word of a gloss and a word of a translation are forms of one word."""

import unicodedata
from functools import lru_cache

_SHORTEST_STEM = 3
_IRREGULAR = {
    "en": """be am is are was were been being 's 're 'm; have has had 've; do does did done doing;
        go goes went gone going; say said; see saw seen; come came; take took; give gave; get got;
        make made; know knew; think thought; tell told; find found; leave left; eat ate; run ran;
        bring brought; buy bought; catch caught; sit sat; stand stood; fall fell; feel felt;
        hold held; keep kept; sleep slept; hear heard; meet met; send sent; sell sold; pay paid;
        speak spoke spoken; break broke broken; drink drank drunk; sing sang sung; throw threw;
        grow grew; fly flew; die dying dead; lie lay lying; bear bore born; wear wore worn; dig dug;
        become became; begin began begun; bite bit; fight fought; teach taught; lose lost; hide hid;
        steal stole stolen; shoot shot; rise rose; write wrote; wake woke; feed fed; flee fled;
        seek sought; tie tying; build built; hang hung; strike struck; forget forgot; can could ca;
        will would 'll wo; not n't; man men; woman women; person people; foot feet; tooth teeth;
        mouse mice; wife wives; leaf leaves; knife knives; this these; that those; a an;
        i me my; we us our; you your; he him his she her it its; they them their""",
    "fr": """être suis es est sommes êtes sont était étaient été sera fut soit; avoir ai a as ont
        avait eu; aller vais vas va vont ira; faire fait fais font fera fit; dire dit dis disent;
        venir vient viens viennent; voir vu vois voit voient; prendre pris prit; mettre mis mit;
        pouvoir peut peux peuvent pu; vouloir veut veux veulent; savoir sait sais su; boire bu;
        mourir mort meurt; tenir tient; oeil yeux; de du d' des; à au aux; que qu'; not pas;
        i je j' me m' moi; my mon ma mes; we us nous; you tu te t' toi vous; your ton ta tes;
        he him il elle lui; his son sa ses; they them ils elles eux; this that ce cet cette ces""",
    "es": """ser es son era fue soy; ir va van voy fue fui fueron iba vamos; decir dice dijo dicen
        dijeron digo dicho; hacer hizo hecho hago; tener tiene tuvo tienen; venir viene vino;
        ver vio ve vi visto; dar dio da di; poner puso; poder puede pudo; querer quiere quiso;
        saber sé supo; morir murió muerto; haber hay ha; not no; i me yo; my mi mis; we nosotros;
        you tú te usted; he him él ella le lo; his su sus; they ellos; this este esta;
        that ese esa eso""",
    "pt": """ser é são era foi; ir vai vão vou foi foram; dizer disse diz; fazer fez faz;
        ter tem teve; vir vem veio; ver viu vê; dar deu dá; not não; i me eu; we nós; you você;
        he him ele ela; they eles; this este esta isto; that esse essa isso aquele""",
    "ru": """быть был была было были будет есть; идти уходить пойти шел шла шли иду идет пошел
        пошла пошли ушел ушла; приходить прийти пришел пришла пришли придет; брать взять взял взяла
        берет возьми; говорить сказать сказал сказала говорит скажи; давать дать дал дала дай даст;
        есть съесть ел ела ест съел; пить выпить пил пьет выпил; сидеть сесть сел села; жить жил
        жила жили живет; мочь мог может; хотеть хочет хочу; класть положить положил; человек люди
        людей; ребенок дети детей; отец отца отцу; день дня дней; not не; i me я меня мне;
        my мой моя; we us мы нас нам; you ты тебя тебе вы вас вам; he him his он она его ее ему ей;
        they them their они их им; this этот эта это эти; that тот та то те""",
}
"""Groups of forms that share no stem. English words among the others are the readings of labels."""


def likeness(gloss: str, word: str, language: str) -> float:
    """From 0 to 1, for two results of `plain`."""
    if gloss == word:
        return 1.0
    groups = _groups(language)
    if groups.get(gloss, frozenset()) & groups.get(word, frozenset()):
        return 0.9
    shorter = min(len(gloss), len(word))
    shared = next((n for n in range(shorter) if gloss[n] != word[n]), shorter)
    if shared >= max(_SHORTEST_STEM, 0.6 * shorter):
        return min(0.9, 0.25 + shared / max(len(gloss), len(word)))
    # A prefix of aspect, as in Russian, hides the stem.
    stem = gloss[: max(len(gloss) - 3, 4)]
    return 0.6 if len(gloss) > 4 and 0 < word.find(stem) <= 4 else 0.0


def plain(word: str) -> str:
    letters = unicodedata.normalize("NFD", word.lower().replace("’", "'").strip("-"))
    return "".join(letter for letter in letters if not unicodedata.combining(letter))


@lru_cache
def _groups(language: str) -> dict[str, frozenset[int]]:
    groups: dict[str, frozenset[int]] = {}
    for number, group in enumerate(_IRREGULAR.get(language, "").split(";")):
        for form in map(plain, group.split()):
            groups[form] = groups.get(form, frozenset()) | {number}
    return groups
