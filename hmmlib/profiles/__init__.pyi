from . import closed_forms as closed_forms
