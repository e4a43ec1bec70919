#include "server/engine/delivery/alertmanager_feed.h"

#include <algorithm>
#include <utility>

#include "base/times.h"
#include "server/records/stored_messages.h"

namespace hearth::server {
namespace {

constexpr absl::Duration kRepeatEvery = absl::Minutes(1);
// An alert stays firing through this long an outage of Hearth, and does not appear to resolve.
constexpr absl::Duration kFiringLasts = absl::Hours(24);
// An end that is in Alertmanager's future loses to the later one that it holds. Its Date header
// tells its time to within the first of these, so an end goes back by the second.
constexpr absl::Duration kLeadKnownWithin = absl::Seconds(3);
constexpr absl::Duration kResolvedAgo = absl::Seconds(5);
constexpr int kResolveRepeats = 15;

alerting::Wording Withdrawn() {
  return {"The alert's labels or route changed", "It may still be open."};
}

void StoreLabels(const alerting::Recipient& to, const std::string& alert, const std::string& labels,
                 Batch& batch) {
  v1::FiringAlert firing;
  firing.set_recipient(to.name);
  firing.set_alert(alert);
  firing.set_labels(labels);
  PutFiring(firing, batch);
}

}  // namespace

void AlertmanagerFeed::Resume(const std::string& alert, const std::string& labels) {
  labels_.try_emplace(alert, labels);
}

void AlertmanagerFeed::Forget(const std::set<std::string>& alerts) {
  erased_.insert(alerts.begin(), alerts.end());
  for (auto& [labels, resolve] : resolves_) {
    if (alerts.contains(resolve.alert)) resolve.resolved.wording = Withdrawn();
  }
  // A Save that failed may still hold their labels.
  for (const std::string& alert : alerts) StoreLabels(to_, alert, "", queue_.batch());
  RepeatNow();
}

void AlertmanagerFeed::AddAllFiring(Shares& shares, absl::Time now) {
  std::erase_if(erased_, [&](const std::string& alert) { return !labels_.contains(alert); });
  for (const auto& [alert, labels] : labels_) {
    if (erased_.contains(alert)) {
      shares[alert] = std::nullopt;
    } else if (const absl::StatusOr<alerting::Case> about = queue_.Read(alert); about.ok()) {
      shares[alert] = alerting::ShareOf(config_, to_.name, *about, now);
    }
  }
}

void AlertmanagerFeed::AddResolve(const std::string& alert, AlertmanagerAlert resolved) {
  const std::string labels = resolved.labels;
  resolves_.try_emplace(labels, Resolve{alert, std::move(resolved), kResolveRepeats});
}

std::optional<Transfer> AlertmanagerFeed::Compose(std::vector<alerting::Notice> notices,
                                                  absl::Time now) {
  Shares shares;
  for (alerting::Notice& notice : notices) {
    const std::string alert = notice.alert().id();
    shares[alert] = std::move(notice.share);
  }
  is_repeating_ = IsRepeatDue(now);
  if (is_repeating_) {
    next_repeat_ = now + kRepeatEvery;
    AddAllFiring(shares, now);
  }
  if (shares.empty() && (!is_repeating_ || resolves_.empty())) return std::nullopt;

  // Whichever of the two clocks is right, a start or a resolve is past by both, and a firing alert
  // lasts by both.
  const absl::Duration lag = std::max(-lead_, absl::ZeroDuration());
  const absl::Time lasts_until = std::max(now, now + lead_) + kFiringLasts;
  std::vector<AlertmanagerAlert> post;
  posted_.clear();
  for (auto& [alert, share] : shares) {
    std::string& firing = posted_[alert];
    if (share) {
      const int entry = alerting::LatestNews(share->about.alert);
      const alerting::Notice notice{*std::move(share), entry};
      const std::string labels = AlertmanagerLabels(to_, notice.share.about);
      alerting::Wording wording = alerting::WordNotice(config_, to_, notice);
      const absl::Time start = std::min(FromProto(notice.alert().raised_at()), now);
      if (alerting::NeedsAttention(notice.alert())) {
        firing = labels;
        resolves_.erase(labels);
        post.push_back({labels, std::move(wording), start - lag, lasts_until});
      } else {
        AddResolve(alert, {labels, std::move(wording), start, now});
      }
    }
    // With a new severity or team it is another alert to Alertmanager, so the old one is resolved.
    const auto before = labels_.find(alert);
    if (before != labels_.end() && !before->second.empty() && before->second != firing) {
      AddResolve(alert, {before->second, Withdrawn(), now, now});
    }
  }
  for (const auto& [labels, resolve] : resolves_) {
    AlertmanagerAlert& resolved = post.emplace_back(resolve.resolved);
    resolved.start -= lag;
    resolved.end = std::min(resolved.end, now - kResolvedAgo) - lag;
  }
  return ComposeAlertmanager({config_, to_, "", now}, post);
}

void AlertmanagerFeed::NoteSuccess(const SendResult& result, absl::Time now) {
  for (const auto& [alert, labels] : posted_) {
    if (std::exchange(labels_[alert], labels) != labels && !erased_.contains(alert)) {
      StoreLabels(to_, alert, labels, queue_.batch());
    }
    if (labels.empty()) {
      labels_.erase(alert);
      erased_.erase(alert);
    }
  }
  if (is_repeating_) {
    for (auto& [labels, resolve] : resolves_) --resolve.repeats_left;
    std::erase_if(resolves_, [](const auto& each) { return each.second.repeats_left == 0; });
  }
  if (result.server_time &&
      absl::AbsDuration(*result.server_time - now - lead_) > kLeadKnownWithin) {
    lead_ = *result.server_time - now;
    // Soon, but not at once: a proxy in front of several clocks must not start a loop.
    next_repeat_ = std::min(next_repeat_, now + kLeadKnownWithin);
  }
}

}  // namespace hearth::server
