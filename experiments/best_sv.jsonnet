local cmtb = import 'cmtb.libsonnet';

cmtb.best(language='sv')
