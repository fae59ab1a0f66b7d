// An English parser, which gives trees to the English side of parallel text.
local cmtb = import 'cmtb.libsonnet';

cmtb.config(language='en', system='src')
