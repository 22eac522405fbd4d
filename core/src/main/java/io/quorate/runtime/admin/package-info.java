/**
 * What an administrator does: admitting clients, changing the view, advising on placement, and checking that a request
 * may be skipped. Start with {@code AdministratorClient}.
 *
 * <p>Of the runtime's packages it depends on {@code client}, {@code directory} and {@code support}.
 */
@NullMarked
package io.quorate.runtime.admin;

import org.jspecify.annotations.NullMarked;
