from cmtb_plugin.corpus.conll import read_trees
from tests.support import TRANSLATIONS, TREEBANK

ENGLISH = [tree.text for tree in read_trees(TREEBANK)]
SWEDISH = TRANSLATIONS.read_text("utf-8").splitlines()
WORDS = [("cat", "katten"), ("dog", "hunden"), ("we", "vi"), ("not", "inte"), ("and", "och")]
WORDS += [("is", "är"), ("she", "hon"), ("he", "han"), ("on", "på"), ("with", "med"), ("a", "en")]
GLOSSED = """\
# sent_id = 1
# text = Katten sov
# text_en = The cat slept
1\tKatten\t_\t_\t_\t_\t_\t_\t_\tGloss=cat-XYZ
2\tsov\t_\t_\t_\t_\t_\t_\t_\tGloss=sleep.PST

"""
