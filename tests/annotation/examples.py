GLOSSED = """\
# sent_id = river/1
# text = Kamunta sehlimar torakevu.
# text_en = The children & their <b>dog</b> are at the river too.
1-2\tKamunta\t_\t_\t_\t_\t_\t_\t_\t_
1\tKamun\t_\tNOUN\t_\t_\t4\tnsubj\t_\tGloss=child-PL|MSeg=kam-un
2\tta\t_\tPART\t_\t_\t1\tadvmod:emph\t_\tGloss=ADD
3\tsehlimar\t_\tNOUN\t_\t_\t4\tobl\t_\tGloss=river|MGloss=river-LOC|MSeg=sehli-mar
4\ttorakevu\t_\tVERB\t_\t_\t0\troot\t_\tGloss=3>3-be_at-NPST|SpaceAfter=No
5\t.\t_\tPUNCT\t_\t_\t4\tpunct\t_\t_

"""
