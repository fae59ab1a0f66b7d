// The base that comes with cmtb. `make base` trains and packs it.
local cmtb = import 'cmtb.libsonnet';

cmtb.base(shareable=true, words=900000, steps=12000) + { dataset_reader+: { gloss_share: 0.25 } }
