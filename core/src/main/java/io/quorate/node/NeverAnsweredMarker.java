package io.quorate.node;

/**
 * Marks a failure of the service on a request that was ordered after this replica began to vote in the current run. No
 * earlier run can have answered that request. It is attached to the failure as a suppressed exception.
 */
public final class NeverAnsweredMarker extends Exception {
    NeverAnsweredMarker() {
        super("this replica has not run the request before", null, false, false);
    }
}
