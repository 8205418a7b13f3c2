// The files of report/page/, which embed.sh turns into C at build time.
#pragma once

extern const char page_template[], page_style[], page_script[];
