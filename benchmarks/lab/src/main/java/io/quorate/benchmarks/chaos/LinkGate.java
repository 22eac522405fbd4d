package io.quorate.benchmarks.chaos;

/**
 * Blocks or passes one direction of the traffic between two parties. While it is shut the bytes wait and are not
 * dropped, which is how lost packets look to a user of TCP.
 */
final class LinkGate {
    private boolean shut;

    synchronized void setShut(boolean now) {
        shut = now;
        notifyAll();
    }

    synchronized void pass() throws InterruptedException {
        while (shut) {
            wait();
        }
    }
}
