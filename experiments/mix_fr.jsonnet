local cmtb = import 'cmtb.libsonnet';

cmtb.config(language='fr', system='mix')
