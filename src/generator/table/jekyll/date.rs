//! A post's date, as far as its address needs it.

use std::sync::LazyLock;

use fancy_regex::Regex;

const DAY: i32 = 24 * 60 * 60;
const MONTHS: [&str; 12] = [
    "January",
    "February",
    "March",
    "April",
    "May",
    "June",
    "July",
    "August",
    "September",
    "October",
    "November",
    "December",
];
const WEEKDAYS: [&str; 7] =
    ["Monday", "Tuesday", "Wednesday", "Thursday", "Friday", "Saturday", "Sunday"];

static WRITTEN: LazyLock<Option<Regex>> = LazyLock::new(|| {
    let day = r"^(\d{2,4})[-/](\d\d?)[-/](\d\d?)";
    let time = r"(?:[T\s]+(\d\d?):(\d\d)(?::(\d\d)[.\d]*)?(?:\s*([-+]\d\d?):?(\d\d)?\b)?)?";
    Regex::new(&[day, time].concat()).ok()
});

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(super) struct PostDate {
    year: i32,
    month: i32,
    day: i32,
    second_of_day: i32,
}

impl PostDate {
    /// The dates that `text` may be in the site's time zone, the likeliest first. There is one,
    /// unless the site names a zone and the text has a time, which that zone may move past midnight.
    pub(super) fn readings(text: &str, has_zone: bool) -> Option<Vec<Self>> {
        let parts = WRITTEN.as_ref()?.captures(text.trim()).ok()??;
        let number = |group| parts.get(group).and_then(|it| it.as_str().parse().ok()).unwrap_or(0);
        let year = match number(1) {
            short @ ..69 => short + 2000,
            short @ 69..100 => short + 1900,
            year => year,
        };
        let second_of_day = number(4) * 3600 + number(5) * 60 + number(6);
        let written = Self { year, month: number(2), day: number(3), second_of_day };
        if !(1..=12).contains(&written.month) || !(1..=31).contains(&written.day) {
            return None;
        }
        let is_west = parts.get(7).is_some_and(|hours| hours.as_str().starts_with('-'));
        let offset = number(7) * 3600 + number(8) * if is_west { -60 } else { 60 };
        let utc = written.plus(-offset);
        Some(match has_zone && parts.get(4).is_some() {
            true => vec![written, utc, utc.plus(-12 * 3600), utc.plus(14 * 3600)],
            false => vec![utc],
        })
    }

    fn plus(mut self, seconds: i32) -> Self {
        let seconds = self.second_of_day + seconds;
        self.second_of_day = seconds.rem_euclid(DAY);
        self.day += seconds.div_euclid(DAY);
        if self.day > self.days_in(self.month) {
            self.day -= self.days_in(self.month);
            (self.year, self.month) = (self.year + self.month / 12, self.month % 12 + 1);
        } else if self.day < 1 {
            (self.year, self.month) =
                (self.year - i32::from(self.month == 1), (self.month + 10) % 12 + 1);
            self.day += self.days_in(self.month);
        }
        self
    }

    fn days_in(self, month: i32) -> i32 {
        match month {
            2 => 28 + leap_years_until(self.year) - leap_years_until(self.year - 1),
            4 | 6 | 9 | 11 => 30,
            _ => 31,
        }
    }

    fn day_of_year(self) -> i32 {
        (1..self.month).map(|month| self.days_in(month)).sum::<i32>() + self.day
    }

    /// Monday is 0.
    fn weekday(self) -> i32 {
        let years = self.year - 1;
        (years * 365 + leap_years_until(years) + self.day_of_year() - 1) % 7
    }

    /// The value of a permalink's placeholder, if it is one for dates.
    pub(super) fn placeholder(self, name: &str) -> Option<String> {
        let (month, weekday) = (MONTHS[self.month as usize - 1], WEEKDAYS[self.weekday() as usize]);
        // A week belongs to the year of its Thursday.
        let thursday = self.plus((3 - self.weekday()) * DAY);
        let (number, width) = match name {
            "year" => (self.year, 4),
            "short_year" => (self.year % 100, 2),
            "month" => (self.month, 2),
            "i_month" => (self.month, 1),
            "day" => (self.day, 2),
            "i_day" => (self.day, 1),
            "y_day" => (self.day_of_year(), 3),
            "hour" => (self.second_of_day / 3600, 2),
            "minute" => (self.second_of_day / 60 % 60, 2),
            "second" => (self.second_of_day % 60, 2),
            "w_year" => (thursday.year, 4),
            "week" => ((thursday.day_of_year() + 6) / 7, 2),
            "w_day" => (self.weekday() + 1, 1),
            "short_month" => return Some(month[..3].to_owned()),
            "long_month" => return Some(month.to_owned()),
            "short_day" => return Some(weekday[..3].to_owned()),
            "long_day" => return Some(weekday.to_owned()),
            _ => return None,
        };
        Some(format!("{number:0width$}"))
    }
}

fn leap_years_until(year: i32) -> i32 {
    year / 4 - year / 100 + year / 400
}

#[cfg(test)]
mod tests {
    use super::*;

    fn shown(text: &str, names: &[&str]) -> String {
        let date = PostDate::readings(text, false).unwrap()[0];
        Vec::from_iter(names.iter().map(|name| date.placeholder(name).unwrap())).join(" ")
    }

    #[test]
    fn an_offset_can_move_a_post_to_another_day() {
        let day = ["year", "month", "day"];
        assert_eq!(shown("2023-12-31 20:00:00 -0800", &day), "2024 01 01");
        assert_eq!(shown("2024-03-01T02:00:00+05:30", &day), "2024 02 29");
        assert_eq!(shown("24-1-2", &day), "2024 01 02");
        assert_eq!(PostDate::readings("2024-13-01", false), None);
    }

    #[test]
    fn the_first_days_of_a_year_may_be_in_the_last_week_of_the_year_before() {
        assert_eq!(
            shown("2021-01-03", &["w_year", "week", "long_day", "y_day"]),
            "2020 53 Sunday 003"
        );
    }
}
