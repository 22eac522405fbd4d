/** The tuple space as replicas run it, and the policies and triggers that an operator may install. */
@NullMarked
package io.quorate.tuples.service;

import org.jspecify.annotations.NullMarked;
