"""Delayed Fusion (Hori and others, arXiv 2501.09258): a language model scores words once they are whole.

beam.py is CTC prefix beam search, policies.py says when the language model is asked, search.py joins the
two, scorer.py asks it, and stream.py feeds the search while the user is still speaking.
"""
