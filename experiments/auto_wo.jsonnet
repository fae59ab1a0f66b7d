local cmtb = import 'cmtb.libsonnet';

cmtb.auto(language='wo')
