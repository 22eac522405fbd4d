package io.quorate.node;

/**
 * Says that the request which the service failed on was ordered after this run began to vote, so that no earlier run
 * can have answered it. It travels as a suppressed exception of that failure.
 */
public final class FirstAttempt extends Exception {
    FirstAttempt() {
        super("this replica has not run the request before", null, false, false);
    }
}
