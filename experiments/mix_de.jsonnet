local cmtb = import 'cmtb.libsonnet';

cmtb.config(language='de', system='mix')
