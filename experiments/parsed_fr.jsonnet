local cmtb = import 'cmtb.libsonnet';

cmtb.config(language='fr', system='src_mix', steps=4000, parsed_pairs=12000)
