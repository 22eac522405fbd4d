/** The table of settings, and the file that people write them in. Depends on the API, chain and host. */
@NullMarked
package io.quorate.settings;

import org.jspecify.annotations.NullMarked;
