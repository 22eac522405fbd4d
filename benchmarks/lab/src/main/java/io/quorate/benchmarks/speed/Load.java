package io.quorate.benchmarks.speed;

/**
 * One run's requests.
 *
 * @param inFlight what each client keeps going, unless there is a rate
 * @param rate requests a second from all clients together, answered or not; or 0
 * @param readPercent the share that is not ordered
 */
public record Load(
        int requestBytes, int replyBytes, int clients, int inFlight, long rate, int readPercent, int seconds) {
    static Load of(int requestBytes, int replyBytes) {
        return new Load(requestBytes, replyBytes, 1, 1, 0, 0, 1);
    }

    Load from(int sessions, int each) {
        return new Load(requestBytes, replyBytes, sessions, each, 0, readPercent, seconds);
    }

    Load at(double perSecond) {
        return new Load(requestBytes, replyBytes, clients, 0, Math.max(1, Math.round(perSecond)), readPercent, seconds);
    }

    Load reading(int percent) {
        return new Load(requestBytes, replyBytes, clients, inFlight, rate, percent, seconds);
    }

    Load lasting(int length) {
        return new Load(requestBytes, replyBytes, clients, inFlight, rate, readPercent, length);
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
