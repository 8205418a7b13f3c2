# Each PNG is its SVG through `rsvg-convert`, and bears the name under which BOINC's manager looks for it.
EXTRA_DIST += boinc/graphics/pictures
