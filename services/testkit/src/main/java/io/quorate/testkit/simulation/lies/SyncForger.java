package io.quorate.testkit.simulation.lies;

import io.quorate.message.Message;
import io.quorate.message.PeerMessage.StopData;
import io.quorate.message.PeerMessage.Sync;
import io.quorate.testkit.simulation.world.Envelope;
import java.util.ArrayList;
import java.util.List;

/**
 * As a new leader, removes or replaces the STOPDATA reports in its SYNC, to hide the locks and decisions that dictate
 * its first proposal.
 */
final class SyncForger implements Liar {
    private final Means means;
    private final double rate;

    SyncForger(Means means, double rate) {
        this.means = means;
        this.rate = Math.max(rate, 0.5);
    }

    @Override
    public List<Message> rewrite(Envelope outgoing) {
        if (!(outgoing.message() instanceof Sync sync) || !means.chance(rate)) {
            return List.of(outgoing.message());
        }
        means.count(Lie.FORGED_SYNC);
        int way = means.random().nextInt(6);
        List<StopData> reports = new ArrayList<>();
        for (StopData real : sync.reports()) {
            StopData own = StopDataForger.signed(means, real, real.decision(), null);
            if (real.vote().voter() == means.self()) {
                reports.add(way == 0 ? StopDataForger.falsify(means, real) : own);
            } else if (way == 0) {
                reports.add(real);
            } else if (way == 1) {
                reports.add(own);
            } else if (way == 2) {
                reports.add(older(real));
            } else if (way < 5) {
                reports.add(new StopData(real.view(), real.regency(), real.decision(), null, real.vote()));
            }
        }
        Sync forged = new Sync(sync.view(), sync.regency(), reports);
        return means.chance(0.5) ? List.of(forged) : List.of(forged, sync);
    }

    /** Returns the oldest known report of the same replica, either unchanged or relabelled with this regency. */
    private StopData older(StopData real) {
        StopData old = means.dossier().reports().stream()
                .filter(report -> report.vote().voter() == real.vote().voter())
                .findFirst()
                .orElse(real);
        return means.chance(0.5)
                ? old
                : new StopData(real.view(), real.regency(), old.decision(), old.lock(), old.vote());
    }
}
