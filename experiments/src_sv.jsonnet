local cmtb = import 'cmtb.libsonnet';

cmtb.config(language='sv', system='src')
