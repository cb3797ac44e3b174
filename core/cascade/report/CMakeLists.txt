target_sources(cascade_objects PRIVATE
  contact_sheet.cc curve_plot.cc feature_gallery.cc html.cc mistake_gallery.cc panels.cc
  pictures.cc reduced_map.cc report.cc)
