package io.quorate.benchmarks.speed;

/**
 * Describes the requests of one benchmark run. The components' names are fields of the JSON that an external system
 * reads.
 *
 * @param inFlight how many requests each client keeps in flight, if there is no rate
 * @param rate the requests a second that all clients together send on a fixed schedule, or 0 for a closed loop
 * @param readPercent the percentage of requests that are queries, which are not ordered
 */
public record LoadSpec(
        int requestBytes, int replyBytes, int clients, int inFlight, long rate, int readPercent, int seconds) {
    static LoadSpec of(int requestBytes, int replyBytes) {
        return new LoadSpec(requestBytes, replyBytes, 1, 1, 0, 0, 1);
    }

    LoadSpec from(int sessions, int each) {
        return new LoadSpec(requestBytes, replyBytes, sessions, each, 0, readPercent, seconds);
    }

    LoadSpec at(double perSecond) {
        return new LoadSpec(
                requestBytes, replyBytes, clients, 0, Math.max(1, Math.round(perSecond)), readPercent, seconds);
    }

    LoadSpec reading(int percent) {
        return new LoadSpec(requestBytes, replyBytes, clients, inFlight, rate, percent, seconds);
    }

    LoadSpec lasting(int length) {
        return new LoadSpec(requestBytes, replyBytes, clients, inFlight, rate, readPercent, length);
    }

    String callers() {
        return rate > 0 ? rate + " a second" : clients + " x " + inFlight;
    }

    @Override
    public String toString() {
        return requestBytes + "/" + replyBytes + ", " + callers()
                + (readPercent > 0 ? ", " + readPercent + "% reads" : "");
    }
}
