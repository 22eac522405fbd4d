package io.quorate.benchmarks.chaos;

/** One direction between two parties. While it is shut, bytes wait, as they do when TCP's packets are lost. */
final class Gate {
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
