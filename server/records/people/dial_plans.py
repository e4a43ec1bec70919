"""Writes how each country's phone numbers are dialled, from libphonenumber's data, as C++ rows.

libphonenumber's C++ package needs an older Boost than Hearth does, and Debian installs only one.
"""

import json
import pathlib
import sys

import phonenumbers

rows = []
for region in sorted(phonenumbers.SUPPORTED_REGIONS):
    plan = phonenumbers.PhoneMetadata.metadata_for_region(region)
    assert plan is not None and plan.general_desc is not None
    cells = [
        region,
        str(plan.country_code),
        plan.international_prefix,
        plan.national_prefix or "",
        plan.general_desc.national_number_pattern,
    ]
    rows.append("{" + ", ".join(map(json.dumps, cells)) + "},\n")
pathlib.Path(sys.argv[1]).write_text("".join(rows))
