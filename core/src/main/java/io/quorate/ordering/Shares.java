package io.quorate.ordering;

import io.quorate.chain.Bundle;
import io.quorate.chain.Requests;
import io.quorate.chain.SessionId;
import io.quorate.host.Host;
import io.quorate.ledger.Ledger;
import io.quorate.ledger.Session;
import io.quorate.message.ClientMessage;
import io.quorate.message.Message;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * Divides a replica's time between the identities that compete for it. Turns in a batch are not enough: a client that
 * floods makes every batch slow, and callers that wait for each result lose most of their throughput.
 *
 * <p>An identity is hungry if it is mostly waiting for a result. While others are hungry, an identity may use an equal
 * part of the capacity, or a little more than the busiest of them, so that equals never hold each other back. Past that,
 * its connections are not read. Work is counted in the milliseconds that it takes a small machine.
 */
final class Shares {
    private static final double MESSAGE_MILLIS = 0.2;
    private static final double OPEN_MILLIS = 3;
    private static final double REQUEST_MILLIS = 0.007;
    private static final double BYTES_PER_MILLI = 30_000;
    /** An identity may run this far ahead of its rate, which spans the ticks at which debts are paid. */
    private static final double BURST_MILLIS = 150;

    private static final double HUNGRY = 0.4;
    private static final double HEADROOM = 1.25;
    private static final long LONGEST_PAUSE_MILLIS = 5000;
    private static final long IDLE_MILLIS = 5000;

    /** Each tick's weight in a running mean. */
    private static final double WEIGHT = 0.1;

    /** This many reads in a tick show a caller that does little else. */
    private static final int EAGER_READS = 8;

    private static final class Share {
        double used;
        double rate;
        double hunger;
        double debt;
        double allowedRate = Double.POSITIVE_INFINITY;
        int reads;
        long activeMillis;

        @Nullable
        SessionId session;

        long number;
        long decidedInstance;
    }

    private final Host host;
    private final Map<String, Share> shares = new HashMap<>();
    private long tickMillis;
    private long instance;
    private double decided;
    private double decidedRate;
    private long answered;

    /** The best rate so far. It does not fade, since while someone is held back the rate says nothing of it. */
    private double capacity = 1;

    Shares(Host host) {
        this.host = host;
        this.tickMillis = host.now();
    }

    /** Returns for how long to stop reading this identity's connection; 0 while it is within its share. */
    long charge(String identity, Message message) {
        Share share = shares.computeIfAbsent(identity, name -> new Share());
        double cost = MESSAGE_MILLIS;
        if (message instanceof ClientMessage.Submit submit) {
            cost = cost(submit.bundle());
            if (submit.bundle() instanceof Requests requests) {
                share.session = requests.session();
                share.number = requests.number();
            }
        } else if (message instanceof ClientMessage.Read read) {
            cost += read.questions().size() * REQUEST_MILLIS + read.encodedBytes() / BYTES_PER_MILLI;
            share.reads++;
        } else if (message instanceof ClientMessage.Direct call) {
            cost += call.payload().length / BYTES_PER_MILLI;
            share.reads++;
        }
        share.activeMillis = host.now();
        share.used += cost;
        if (Double.isInfinite(share.allowedRate)) {
            return 0;
        }
        share.debt = Math.min(share.debt + cost, share.allowedRate * LONGEST_PAUSE_MILLIS);
        return (long) Math.max(0, share.debt / share.allowedRate - BURST_MILLIS);
    }

    private static double cost(Bundle bundle) {
        double fixed =
                bundle instanceof Requests requests ? MESSAGE_MILLIS + requests.count() * REQUEST_MILLIS : OPEN_MILLIS;
        return fixed + bundle.size() / BYTES_PER_MILLI;
    }

    /** For each bundle of the instance after the last that {@link #onDecided(long)} was told of. */
    void onDecided(String identity, Requests requests) {
        decided += cost(requests);
        Share share = shares.get(identity);
        if (share != null) {
            share.decidedInstance = instance + 1;
        }
    }

    void onDecided(long decidedInstance) {
        instance = decidedInstance;
    }

    /** Whether the identity is at its limit, so that replicas read its bundles at different times. */
    boolean isHeldBack(String identity) {
        Share share = shares.get(identity);
        return share != null && share.debt / share.allowedRate > BURST_MILLIS / 2;
    }

    void onTick(Ledger ledger, Outlet.Executed execution) {
        decided += (execution.questions() - answered) * REQUEST_MILLIS;
        answered = execution.questions();
        double elapsed = (double) Math.max(1, host.now() - tickMillis);
        tickMillis = host.now();
        decidedRate += WEIGHT * (decided / elapsed - decidedRate);
        decided = 0;
        capacity = Math.max(capacity, decidedRate);
        shares.values().removeIf(share -> host.now() - share.activeMillis > IDLE_MILLIS + LONGEST_PAUSE_MILLIS);
        List<Share> hungry = new ArrayList<>();
        for (Share share : shares.values()) {
            share.rate += WEIGHT * (share.used / elapsed - share.rate);
            share.hunger += WEIGHT * ((isWaiting(share, ledger, execution.instance()) ? 1 : 0) - share.hunger);
            share.debt = Math.max(0, share.debt - share.allowedRate * elapsed);
            share.used = 0;
            share.reads = 0;
            if (share.hunger > HUNGRY) {
                hungry.add(share);
            }
        }
        hungry.sort(Comparator.comparingDouble(share -> -share.rate));
        for (Share share : shares.values()) {
            int rivals = hungry.size() - (share.hunger > HUNGRY ? 1 : 0);
            share.allowedRate = rivals == 0
                    ? Double.POSITIVE_INFINITY
                    : Math.max(capacity / (rivals + 1), HEADROOM * hungry.get(hungry.get(0) == share ? 1 : 0).rate);
        }
    }

    private boolean isWaiting(Share share, Ledger ledger, long executed) {
        Session session = share.session == null ? null : ledger.session(share.session);
        boolean ordered = share.decidedInstance > executed || (session != null && session.next() <= share.number);
        boolean reading = share.reads >= (executed < ledger.instance() ? 1 : EAGER_READS);
        return host.now() - share.activeMillis < IDLE_MILLIS && (ordered || reading);
    }
}
