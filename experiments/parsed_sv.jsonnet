local cmtb = import 'cmtb.libsonnet';

cmtb.config(language='sv', system='src_mix', steps=4000, parsed_pairs=12000)
