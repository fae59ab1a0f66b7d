local cmtb = import 'cmtb.libsonnet';

cmtb.config(language='pt', system='mix')
