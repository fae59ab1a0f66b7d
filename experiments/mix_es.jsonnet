local cmtb = import 'cmtb.libsonnet';

cmtb.config(language='es', system='mix')
