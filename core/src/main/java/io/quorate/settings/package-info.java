/**
 * Defines the library's settings, and reads their values from a directory's file and from the environment. Start with
 * {@code SettingCatalog}. A service declares its own settings in a resource, as {@code ServiceSettings} describes, so
 * this package knows none of them. It depends on the API, {@code chain}, {@code host} and {@code text}.
 */
@NullMarked
package io.quorate.settings;

import org.jspecify.annotations.NullMarked;
