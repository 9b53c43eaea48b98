#include "figures/slice_image.hpp"

namespace endorange {

Figure body_figure(const SetUpView& set_up, std::string_view name) {
  const int across = set_up.slice.across_axis(), up = set_up.slice.up_axis();
  SliceView view{"", "", std::string(1, "xyz"[across]) + " (mm)", std::string(1, "xyz"[up]) + " (mm)",
                 set_up.slice};
  for (const Vec3& at : set_up.implant_positions_m) view.implants_m.push_back({at[across], at[up]});
  for (const Vec3& at : set_up.receiver_positions_m) view.receivers_m.push_back({at[across], at[up]});
  Figure figure(name, 720, 500);
  figure.plot(add_slice_image(figure, view, material_colours(materials_in(view.slice))));
  return figure;
}

}  // namespace endorange
