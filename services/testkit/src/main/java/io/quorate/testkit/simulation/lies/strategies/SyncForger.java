package io.quorate.testkit.simulation.lies.strategies;

import io.quorate.message.Message;
import io.quorate.message.PeerMessage.StopData;
import io.quorate.message.PeerMessage.Sync;
import io.quorate.testkit.simulation.lies.Liar;
import io.quorate.testkit.simulation.lies.LiarTools;
import io.quorate.testkit.simulation.lies.Lie;
import io.quorate.testkit.simulation.world.SentMessage;
import java.util.ArrayList;
import java.util.List;

/**
 * As a new leader, removes or replaces the STOPDATA reports in its SYNC, to hide the locks and decisions that dictate
 * its first proposal.
 */
final class SyncForger implements Liar {
    private final LiarTools tools;
    private final double rate;

    SyncForger(LiarTools tools, double rate) {
        this.tools = tools;
        this.rate = Math.max(rate, 0.5);
    }

    @Override
    public List<Message> rewrite(SentMessage outgoing) {
        if (!(outgoing.message() instanceof Sync sync) || !tools.chance(rate)) {
            return List.of(outgoing.message());
        }
        tools.count(Lie.FORGED_SYNC);
        int way = tools.random().nextInt(6);
        List<StopData> reports = new ArrayList<>();
        for (StopData real : sync.reports()) {
            StopData own = StopDataForger.signed(tools, real, real.decision(), null);
            if (real.vote().voter() == tools.self()) {
                reports.add(way == 0 ? StopDataForger.falsify(tools, real) : own);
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
        return tools.chance(0.5) ? List.of(forged) : List.of(forged, sync);
    }

    /** Returns the oldest known report of the same replica, either unchanged or relabelled with this regency. */
    private StopData older(StopData real) {
        StopData old = tools.seenMessages().reports().stream()
                .filter(report -> report.vote().voter() == real.vote().voter())
                .findFirst()
                .orElse(real);
        return tools.chance(0.5)
                ? old
                : new StopData(real.view(), real.regency(), old.decision(), old.lock(), old.vote());
    }
}
