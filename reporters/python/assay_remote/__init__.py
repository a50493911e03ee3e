"""xdist workers that have neither Assay nor this checkout. PYTEST_DONT_REWRITE"""
