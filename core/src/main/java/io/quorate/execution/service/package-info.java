/**
 * The calls into the user's service, and what the library keeps on its behalf: timers and parked commands. Start with
 * {@code StepRunner}, and see {@code GuardedService} for what happens when the service throws. The test kit uses this
 * package to run a service without a replica. Within {@code execution} it depends only on {@code results}.
 */
@NullMarked
package io.quorate.execution.service;

import org.jspecify.annotations.NullMarked;
