local cmtb = import 'cmtb.libsonnet';

cmtb.config(language='it', system='mix')
